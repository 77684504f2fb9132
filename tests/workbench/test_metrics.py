import numpy as np
import pytest
import torch
from pykeen.evaluation import RankBasedEvaluator
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from consilience.answers import Side
from consilience_workbench.evaluation.metrics import bootstrap, curve_metrics, estimates, filtered_ranks, rank_metrics
from consilience_workbench.evaluation.rank_tests import kruskal_wallis, mann_whitney
from consilience_workbench.evaluation.splits import split_indications


@pytest.mark.parametrize("seed", range(5))
def test_rank_metrics_equal_pykeens_evaluator_with_ties(seed):
    rng = np.random.default_rng(seed)
    scores = rng.integers(0, 12, (15, 30)).astype(np.float32)
    answers, known = (rng.random(scores.shape) < 0.1 for _ in range(2))
    rows, columns = np.nonzero(answers)
    others = ~(answers | known)
    found = rank_metrics(filtered_ranks(scores, others, rows, columns), rows, np.ones((1, 15)))

    table = np.where(others, scores, np.nan)[rows]
    table[np.arange(len(rows)), columns] = scores[rows, columns]
    evaluator, triples = RankBasedEvaluator(), torch.tensor(np.stack([rows, 0 * rows, columns], axis=1))
    evaluator.process_scores_(triples, "tail", torch.tensor(table), torch.tensor(scores[rows, columns][:, None]))
    expected = evaluator.finalize()
    for name in ("mrr", "hits@1", "hits@3", "hits@10"):
        assert found[name][0] == pytest.approx(expected.get_metric(f"tail.realistic.{name}"))


def test_a_missed_answer_counts_zero_and_only_the_survivors_mrr_forgets_it():
    scores = np.array([[3, 2, np.nan], [np.nan, 1, 2]])
    ranks = filtered_ranks(scores, np.array([[1, 0, 1], [0, 1, 1]], bool), np.array([0, 1]), np.array([1, 0]))
    found = rank_metrics(ranks, np.array([0, 1]), np.ones((1, 2)))
    assert [found[name][0] for name in ("mrr", "coverage", "survivors_mrr", "hits@10")] == [0.25, 0.5, 0.5, 0.5]


@pytest.mark.parametrize("seed", range(5))
def test_curve_metrics_equal_scikit_learns_on_every_replicate(seed):
    rng = np.random.default_rng(seed)
    scores = np.where(rng.random(300) < 0.2, np.nan, rng.integers(0, 40, 300))
    labels, queries, draws = rng.random(300) < 0.15, rng.integers(0, 12, 300), bootstrap(12, seed)[:5]
    found, filled = curve_metrics(scores, labels, queries, draws), np.nan_to_num(scores, nan=-1)
    for name, oracle in (("auroc", roc_auc_score), ("auprc", average_precision_score)):
        assert found[name] == pytest.approx([oracle(labels, filled, sample_weight=own[queries]) for own in draws])


def test_intervals_cover_the_truth_although_a_querys_answers_move_together():
    rng, covered = np.random.default_rng(0), 0
    for seed in range(200):
        ranks, queries = np.repeat(rng.choice([1.0, 4.0], 60), 5), np.repeat(np.arange(60), 5)
        estimate = estimates(rank_metrics(ranks, queries, bootstrap(60, seed)))["mrr"]
        covered += estimate["low"] <= 0.625 <= estimate["high"]
    assert 178 <= covered <= 198


def test_rank_tests_equal_scipys():
    rng = np.random.default_rng(0)
    groups = [rng.integers(0, top, size) for top, size in ((9, 40), (12, 70), (10, 25))]
    histograms = [np.bincount(own, minlength=12) for own in groups]
    assert tuple(kruskal_wallis(histograms).values()) == pytest.approx(tuple(stats.kruskal(*groups)))
    expected = stats.mannwhitneyu(*groups[:2], use_continuity=False, method="asymptotic")
    assert tuple(mann_whitney(*histograms[:2]).values()) == pytest.approx(tuple(expected))
    assert mann_whitney(histograms[0], np.zeros(12)) is None


@pytest.mark.parametrize("split", ["pair", "drug", "disease"])
def test_folds_divide_the_indications_and_keep_a_node_together(starter, split):
    known, folds = starter.catalog.indications, split_indications(starter.catalog, split, 4, seed=1)
    assert sum(own.contains(known) for own in folds).tolist() == [1] * len(known)
    for side in Side:
        apart = sum(len(np.unique(own.on(side))) for own in folds) == len(np.unique(known.on(side)))
        assert apart == (side == split)
