"""MQTT: Home Assistant and the other doors."""
