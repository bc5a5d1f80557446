// Businesses to start from. Their lines alternate, and the user starts.

export const isMultiwoz = (schema) => "restaurant-booktime" in schema.slots;

/** What a newcomer is told of a schema. */
export function introduction(schema) {
  if (isMultiwoz(schema)) return "It listens for hotels, restaurants, attractions, trains and taxis. Try “A cheap hotel in the north, please.”";
  return "It listens for these slots. To change them, open Schema.";
}

/** The examples for a server with this schema. One whose `schemaText` is null is on the server's own slots. */
export function examplesFor(schema) {
  if (isMultiwoz(schema)) return [...BUSINESSES, ...ON_MULTIWOZ];
  const own = { title: "This server's schema", shows: "a new conversation on its slots", schemaText: null, lines: [] };
  return Object.keys(schema.slots).length ? [own, ...BUSINESSES] : BUSINESSES;
}

export const BUSINESSES = [
  {
    title: "Dental clinic",
    shows: "names, dates, and what is missing",
    schemaText: `description: Dental appointments
slots:
  patient:
    description: name of the patient
    type: name
    required: true
  reason:
    values: [check-up, cleaning, toothache]
  day:
    description: day of the appointment
    type: date
    min: today
    required: true
  time:
    description: when it starts
    type: time
    min: "08:00"
    max: "18:00"
  allergies:
    many: true
  phone:
    type: phone
    required: true
`,
    lines: [
      "Hi, it's Dana Okafor. I have a toothache, can I come in on Thursday?",
      "We have 9:15, 11:30 or 2:40 pm. Which suits you?",
      "The last one.",
      "Do you have any allergies?",
      "I'm allergic to latex and penicillin.",
    ],
  },
  {
    title: "Pizza delivery",
    shows: "a list, and a change of mind",
    schemaText: `description: Pizza orders
slots:
  size:
    description: size of the pizza
    values: [small, medium, large]
    required: true
  toppings:
    description: toppings on the pizza
    many: true
  quantity:
    description: number of pizzas
    type: number
  delivery:
    description: whether we deliver it
    type: boolean
  address:
    description: street address to deliver to
    required: {delivery: true}
`,
    lines: [
      "Two medium pizzas with mushrooms and olives, please.",
      "Shall we deliver them?",
      "Yes please, to 14 Harbour Road. Actually, make them large.",
    ],
  },
  {
    title: "Shop returns",
    shows: "a spoken code, and an email",
    schemaText: `description: Returns to an online shop
slots:
  order:
    description: order number
    type: code
    pattern: '[A-Z]{2}\\d{5}'
    required: true
  item:
    description: product to return
    required: true
  reason:
    description: why it is returned
    values: [damaged, wrong size, unwanted]
  remedy:
    description: what the customer wants
    values: [refund, exchange]
  email:
    type: email
`,
    lines: [
      "I want to return a desk lamp. It arrived damaged.",
      "I'm sorry. What is the order number?",
      "k as in kilo, x, four eight two nine one",
      "Would you like a refund or an exchange?",
      "A refund. My email is sam at example dot org.",
    ],
  },
  {
    title: "Car hire",
    shows: "two dates, and an invalid time",
    schemaText: `description: Car hire
slots:
  city:
    description: city to pick the car up in
    required: true
  pickup_date:
    type: date
    required: true
  pickup_time:
    type: time
    min: "07:00"
    max: "20:00"
  return_date:
    type: date
    required: true
  car:
    description: kind of car
    values: [compact, estate, van]
  insurance:
    description: whether to add insurance
    type: boolean
`,
    lines: [
      "I need a van in Lisbon. I'll pick it up on 12 March at 11 pm.",
      "When will you return it?",
      "On 15 March.",
      "Would you like insurance?",
      "No thanks.",
    ],
  },
];

const ON_MULTIWOZ = [
  {
    title: "Dinner, then a taxi",
    shows: "two tasks, on MultiWOZ's slots",
    schemaText: null,
    lines: [
      "I'd like a table at the Copper Lantern for four people on Thursday at 7:30 pm.",
      "They are full on Thursday. Would another day do?",
      "Make it Friday instead.",
      "You're booked for Friday. Anything else?",
      "I also need a taxi from Marlowe House to the restaurant, arriving by quarter past seven in the evening.",
    ],
  },
  {
    title: "A place to stay",
    shows: "an offer taken, on MultiWOZ's slots",
    schemaText: null,
    lines: [
      "I need a cheap guest house with free parking.",
      "Which part of town would you like?",
      "I don't mind.",
      "How about Willow Court, in the north?",
      "That sounds good. Book it for 2 people and 3 nights from Monday.",
    ],
  },
];
