"""These operations show and change the settings in the configuration file."""
