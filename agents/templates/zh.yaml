language: zh
skip_words: [请]
settings: {ignore_whitespace: true}
lists:
  file: {wildcard: true}
intents:
  list: {data: [{sentences: ["列出[所有]文件"]}]}
  read: {data: [{sentences: ["(读取|显示){file}"]}]}
  summarize: {data: [{sentences: ["总结{file}"]}]}
  run: {data: [{sentences: ["运行{file}"]}]}
  test: {data: [{sentences: ["运行测试"]}]}
  delete: {data: [{sentences: ["删除{file}"]}]}
  undo: {data: [{sentences: ["撤销"]}]}
