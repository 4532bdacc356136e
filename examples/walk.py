"""The Learn page's walk through one essay, from Python. It needs no key and downloads nothing."""

from atc_core import api as atc

essay = atc.samples("practice")[0]
settings = atc.Settings(model="few-shot", selector="length", k=5, n=5, seed=0)

print("1. The task:", essay.components[0].span.text_in(essay.text))

zero_shot = atc.explain(essay, settings=settings.model_copy(update={"k": 0}))
print("2. Zero-shot:", zero_shot.ballots[0].votes[0].reason)

walk = atc.explain(essay, settings=settings)
print("3. Neighbours:", ", ".join(name for name, _ in walk.neighbours))
print("4. Their ranks in each round:", *walk.rounds)
print("5. The first prompt begins:", walk.prompts[0].splitlines()[0])

print("6. The vote:")
labelled = atc.predict([essay], settings=settings)
print(atc.to_table(labelled).filter(regex="^(label|votes_)"))

print(f"7. Macro-F1: {atc.evaluate([essay], settings=settings)['macro_f1']:.2f}")
