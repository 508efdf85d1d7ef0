host: localhost
port: 8140
debug: false
workers: 6
timeout: 45
