"""Arrays in, arrays out, vectorised over experiments.

Notation, as in Barajas et al.: pi is the share of users who would click. theta11 and theta10 are
their conversion rates with and without the ad; theta01 and theta00 are the non-clickers'. p1 and
p0 are the arms' rates, and rho = theta10 / theta00 is the baseline ratio.
"""
