// Conversations for the bundled model's slots. Their lines alternate, and the user starts.
export const EXAMPLES = {
  "Dinner, then a taxi": [
    "I'd like a table at the Copper Lantern for four people on Thursday at 7:30 pm.",
    "They are full on Thursday. Would another day do?",
    "Make it Friday instead.",
    "You're booked for Friday. Anything else?",
    "I also need a taxi from Marlowe House to the restaurant, arriving by quarter past seven in the evening.",
  ],
  "A place to stay": [
    "I need a cheap guest house with free parking.",
    "Which part of town would you like?",
    "I don't mind.",
    "How about Willow Court, in the north?",
    "That sounds good. Book it for 2 people and 3 nights from Monday.",
  ],
  "A train journey": [
    "Are there trains from Durham to Cambridge on Saturday?",
    "There are several. When do you want to travel?",
    "I have to arrive by 11:15.",
    "The 07:40 gets in at 10:52. Shall I book it?",
    "Yes, three tickets please.",
  ],
};
