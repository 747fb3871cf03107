"""The course's units: a pixel is 1e9 meters, a frame is 1e4 seconds, and masses are in kilograms.

Multiply by a name to come into these units, and divide by it to get back out:

    x = 1.5 * AU             # pixels
    print(period / DAY)      # days
"""

METER = 1e-9  # pixels
KM = 1e-6
AU = 149.5978707  # the astronomical unit: very nearly Earth's average distance from the Sun

SECOND = 1e-4  # frames
DAY = 8.64
YEAR = 3155.76  # the Julian year of 365.25 days

KM_PER_S = 0.01  # pixels per frame

G_SI = 6.67e-11  # m³ / (kg s²)
G = 6.67e-30  # pixels³ / (kg frames²), which is G_SI * METER**3 / SECOND**2
