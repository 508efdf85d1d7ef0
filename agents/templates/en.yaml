# Plain phrasings that need no model. A template must match the whole request, and {file} must be an exact path.
language: en
skip_words: [please]
lists:
  file: {wildcard: true}
intents:
  list: {data: [{sentences: ["(list|show) [the|all] files [here]", "list {file}"]}]}
  read: {data: [{sentences: ["(read|show [me]) {file}"]}]}
  summarize: {data: [{sentences: ["(summarize|summarise) {file}"]}]}
  run: {data: [{sentences: ["run {file}"]}]}
  test: {data: [{sentences: ["run [the] tests"]}]}
  delete: {data: [{sentences: ["delete {file}"]}]}
  undo: {data: [{sentences: ["undo [that|it]"]}]}
