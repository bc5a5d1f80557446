slots:
  service:
    description: work to be done on the bike
    values: [puncture, brakes, gears, full service]
  branch:
    description: name of the shop
  date:
    description: day of the appointment
    type: date
  time:
    description: time of the appointment
    type: time
  bikes:
    description: number of bikes
    type: number
  collection:
    description: whether the shop collects the bike
    type: boolean
