host: localhost
port: 9275
debug: true
workers: 2
timeout: 90
