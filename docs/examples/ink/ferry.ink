// The Night Ferry. ink has the words, and ferry.yaml has what each person knows and wants.
VAR bookmark = ""

EXTERNAL holds(holder, claim)
EXTERNAL can(character, option)
EXTERNAL act(character, option)
EXTERNAL tell(speaker, hearer, claim)
EXTERNAL lie(speaker, hearer, claim)
EXTERNAL question(asker, witness, matter)
EXTERNAL advance()

The letter in your coat would hang you, and it must be over the river by morning.
Wren, who keeps the inn, is said to keep a boat as well. Old Osk was by the door when your coat fell open.
The patrol calls at midnight.
-> taproom

=== taproom
{TURNS() >= 5: -> midnight}
{|The clock has moved on.|A log settles.|Wren starts to stack the stools.|There are hooves on the bridge.}
+ [Ask Wren about the boat]
  ~ act("you", "ask-wren")
  {holds("you", "boat moored-at weir"):
    "Under the weir," she breathes. "Keep left of the posts."
  - else:
    "Up at the mill," she says, and goes on wiping the same cup.
  }
+ {not holds("wren", "letter carried-by you")} [Show Wren the letter]
  ~ tell("you", "wren", "letter carried-by you")
  She looks at the seal for a long time. "My brother rode for them," she says.
+ {can("you", "stand-drink")} [Buy Osk a brandy]
  ~ act("you", "stand-drink")
  By the bottom of the glass he is calling you cousin.
+ {holds("osk", "letter carried-by you")} [Tell Osk that the pedlar has the letter]
  ~ lie("you", "osk", "letter carried-by pedlar")
  {holds("osk", "letter carried-by pedlar"):
    "The pedlar, was it?" He rubs his eyes. "It was dark by that door."
  - else:
    "I know what I saw," says Osk, "and I don't know you."
  }
+ [Wait for midnight]
  -> midnight
-
~ advance()
-> taproom

=== midnight
Sergeant Hale comes in with the rain, and asks the room who has been carrying letters.
~ question("hale", "wren", "letter")
~ question("hale", "osk", "letter")
Wren {holds("wren", "letter carried-by you"):studies the ceiling|has nothing to tell him}. Osk has never told a lie in his life.
{holds("hale", "letter carried-by you"):
  His finger finds you. "Your coat, please," says the sergeant.
  -> END
}
"A pedlar!" says the sergeant, and takes his men up the north road.
-> river

=== river
Outside, the river is louder than you remember.
* {can("you", "row place=weir")} [Go down to the weir]
  -> search("row place=weir")
* {can("you", "row place=mill")} [Go up to the mill]
  -> search("row place=mill")
* [Swim]
  You reach the far bank with your life, and a handful of grey pulp.
  -> END

= search(option)
~ temp found = act("you", option)
{found:
  The boat is there, with its oars muffled. By dawn the letter is in the right hands.
- else:
  There is a rope at the mill, and nothing on the end of it. Behind you, the hooves are coming back.
}
-> END
