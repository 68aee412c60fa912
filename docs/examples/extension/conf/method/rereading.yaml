# reads the question again before answering
_target_: rereading.Rereading
readings: 2
max_tokens: 256
