"""Which phase is a ring of coupled maps in? Classify short, noisy records by their graphs."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import visiplex as vx
from visiplex.sklearn import VisibilityFeatures

# A range of couplings around the one that Lacasa, Nicosia and Latora (2015) give for each phase.
PHASES = {
    "turbulence": (0.02, 0.14),
    "pattern selection": (0.17, 0.185),
    "intermittency": (0.35, 0.39),
}
RECORDS, STEPS, NOISE = 30, 200, 0.25

random = np.random.default_rng(0)
labels = np.repeat(list(PHASES), RECORDS)
records = np.stack(
    [
        vx.models.coupled_maps(STEPS, coupling=random.uniform(*PHASES[label]), seed=random).T
        for label in labels
    ]
)
records += random.normal(0, NOISE, records.shape)

model = make_pipeline(VisibilityFeatures("horizontal"), StandardScaler(), LogisticRegression())
accuracy = cross_val_score(model, records, labels, cv=5).mean()
print(f"Accuracy {accuracy:.2f} over five folds. Guessing gives {1 / len(PHASES):.2f}.")
