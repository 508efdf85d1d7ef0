print("The kiosk is open")
