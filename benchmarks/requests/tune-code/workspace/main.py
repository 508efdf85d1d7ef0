from fares import ride_cost

HOURS = 7

print("Fare:", ride_cost(HOURS))
