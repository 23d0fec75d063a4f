blueprint:
  name: Foveagate doorbell
  description: Sends a notification to a phone when somebody rings, with their picture if you wish.
  domain: automation
  homeassistant:
    min_version: 2024.11.0
  input:
    bell:
      name: Bell
      selector:
        entity:
          filter: { domain: event, device_class: doorbell }
    phone:
      name: Phone
      description: It needs Home Assistant's own app.
      selector:
        device:
          filter: { integration: mobile_app }
    picture:
      name: Picture
      description: The door offers this once "Send a picture when the bell rings" is on in its settings.
      default: ""
      selector:
        entity:
          filter: { domain: image }
    message:
      name: Message
      default: Somebody is at the door.
      selector:
        text:

variables:
  phone: !input phone
  picture: !input picture

triggers:
  - trigger: state
    entity_id: !input bell
    # The last ring's state comes back with the door, and is no new ring.
    not_from: unavailable
    not_to: [unavailable, unknown]

actions:
  - action: "notify.mobile_app_{{ device_attr(phone, 'name') | slugify }}"
    data:
      message: !input message
      data: "{{ {'image': '/api/image_proxy/' ~ picture} if picture else {} }}"

mode: queued
