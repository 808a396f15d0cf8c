"""Many tests together, or the segments of one.

With b = log(1 + lift), each test's b is θ times a scale of its own. θ has the centre μ, the spread
τ and one of a few shapes. The scale lets large campaigns lift less, and lets campaigns whose clicks
claim more lift more.
"""
