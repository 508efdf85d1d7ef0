import unittest

from fees import fee


class FeeTest(unittest.TestCase):
    def test_fee(self):
        self.assertEqual(fee(1200, 0.45), 540)
