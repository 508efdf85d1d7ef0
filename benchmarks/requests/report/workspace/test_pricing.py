import unittest

from pricing import labour_cost, member_price


class PricingTest(unittest.TestCase):
    def test_no_labour(self):
        self.assertEqual(labour_cost(0), 0)

    def test_more_labour(self):
        self.assertGreater(labour_cost(2), labour_cost(1))

    def test_member_price(self):
        self.assertEqual(member_price(50), 40)


if __name__ == "__main__":
    unittest.main()
