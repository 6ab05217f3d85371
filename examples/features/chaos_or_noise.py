"""Chaos or noise? Tell a noisy logistic map from coloured noise that has the same values."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import visiplex as vx
from visiplex.sklearn import VisibilityFeatures

RECORDS, STEPS, NOISE = 200, 500, 0.3  # the map's own standard deviation is 0.35

random = np.random.default_rng(0)
records, labels = [], []
for _ in range(RECORDS):
    orbit = vx.models.coupled_maps(STEPS, maps=1, coupling=0, seed=random)[:, 0]
    chaos = orbit + random.normal(0, NOISE, STEPS)
    coloured = vx.models.fractional_noise(STEPS, random.uniform(0.3, 0.7), seed=random)
    # The same values in the order of the noise, so that no histogram tells the two apart.
    records += [chaos, np.sort(chaos)[coloured.argsort().argsort()]]
    labels += ["chaos", "noise"]

model = make_pipeline(VisibilityFeatures("horizontal"), StandardScaler(), LogisticRegression())
accuracy = cross_val_score(model, np.array(records), labels, cv=5).mean()
print(f"Accuracy {accuracy:.2f} over five folds. Guessing gives 0.50.")
