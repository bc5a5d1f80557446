# The usual 30 slots of MultiWOZ, under the names that version 2.2 gives them.
slots:
  attraction-area: {description: part of town to visit, values: [centre, north, south, east, west]}
  attraction-name: {description: name of the place to visit}
  attraction-type: {description: kind of place to visit}
  hotel-area: {description: part of town to stay in, values: [centre, north, south, east, west]}
  hotel-bookday: {description: check-in day, values: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]}
  hotel-bookpeople: {description: number of guests, type: number}
  hotel-bookstay: {description: number of nights, type: number}
  hotel-internet: {description: free wifi, values: ["yes", "no"]}
  hotel-name: {description: name of the lodging}
  hotel-parking: {description: free parking, values: ["yes", "no"]}
  hotel-pricerange: {description: room price, values: [cheap, moderate, expensive]}
  hotel-stars: {description: star rating, values: ["0", "1", "2", "3", "4", "5"], type: number}
  hotel-type: {description: hotel or guest house, values: [hotel, guest house]}
  restaurant-area: {description: part of town to eat in, values: [centre, north, south, east, west]}
  restaurant-bookday: {description: day of the table, values: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]}
  restaurant-bookpeople: {description: number of diners, type: number}
  restaurant-booktime: {description: time of the table, type: time}
  restaurant-food: {description: cuisine}
  restaurant-name: {description: name of the place to eat}
  restaurant-pricerange: {description: meal price, values: [cheap, moderate, expensive]}
  taxi-arriveby: {description: arrival time, type: time}
  taxi-departure: {description: pick-up place}
  taxi-destination: {description: drop-off place}
  taxi-leaveat: {description: pick-up time, type: time}
  train-arriveby: {description: arrival time, type: time}
  train-bookpeople: {description: number of tickets, type: number}
  train-day: {description: day of travel, values: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]}
  train-departure: {description: station to leave from}
  train-destination: {description: station to go to}
  train-leaveat: {description: departure time, type: time}
