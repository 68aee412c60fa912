# counting a letter in a word
_target_: letters.Letters
tasks: null
words: [strawberry, mirror, harbour, cart]
letter: r
