"""The bridge talks to Home Assistant and to the other doors, over MQTT."""
