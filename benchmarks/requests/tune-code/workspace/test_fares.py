import unittest

from fares import apply_coupon, ride_cost, with_helmet


class FareTests(unittest.TestCase):
    def test_ride_cost(self):
        self.assertEqual(ride_cost(3), 12)

    def test_helmet(self):
        self.assertEqual(with_helmet(10), 12)

    def test_coupon(self):
        self.assertEqual(apply_coupon(20, 3), 17)


if __name__ == "__main__":
    unittest.main()
