"""SVM, random forest and the two naive Bayes. scikit-learn fits them; they score from its plain arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from classifier.methods.doc2vec.base import Arrays, Doc2VecMethod
from classifier.methods.doc2vec.vectors import Vectors

_BATCH = 512
# Naive Bayes is far too sure of itself; beyond this log-chance the differences mean nothing.
_LEAST_LOG_CHANCE = -30


class Doc2VecSVM(Doc2VecMethod):
    """One Gaussian-kernel SVM a topic."""

    # A kernel SVM's training grows with the square of its documents, so each topic's are bounded.
    MOST_ON_A_SIDE = 10_000

    def _learn(self, vectors: Vectors, members: NDArray[np.bool_]) -> Arrays:
        from sklearn.svm import SVC

        gamma = 1 / (vectors.var(axis=0).sum() or 1)
        order = np.random.default_rng(self.options["seed"]).permutation(len(vectors))
        weights, biases = np.zeros(members.shape, np.float32), np.ones(members.shape[1])
        for topic in np.flatnonzero(~members.all(axis=0)):
            self.pulse()
            own = members[order, topic]
            rows = np.concatenate([order[own][: self.MOST_ON_A_SIDE], order[~own][: self.MOST_ON_A_SIDE]])
            machine = SVC(C=3, gamma=float(gamma)).fit(vectors[rows], members[rows, topic])
            weights[rows[machine.support_], topic] = machine.dual_coef_[0]
            biases[topic] = machine.intercept_[0]
        used = weights.any(axis=1)
        return {
            "support": vectors[used],
            "weights": weights[used],
            "biases": biases,
            "gamma": np.array([gamma], np.float32),
        }

    def _predict(self, arrays: Arrays, vectors: Vectors) -> NDArray[np.floating]:
        support, parts = arrays["support"], []
        for start in range(0, len(vectors), _BATCH):
            batch = vectors[start : start + _BATCH]
            distances = (batch**2).sum(axis=1)[:, None] + (support**2).sum(axis=1) - 2 * batch @ support.T
            parts.append(np.exp(-arrays["gamma"] * distances) @ arrays["weights"])
        return np.vstack(parts) + arrays["biases"]


class Doc2VecRF(Doc2VecMethod):
    TREES = 300
    MOST_IN_A_TREE = 20_000

    def _learn(self, vectors: Vectors, members: NDArray[np.bool_]) -> Arrays:
        from sklearn.ensemble import RandomForestClassifier

        sample = self.MOST_IN_A_TREE if len(vectors) > self.MOST_IN_A_TREE else None
        forest = RandomForestClassifier(warm_start=True, max_samples=sample, random_state=self.options["seed"])
        for count in range(10, self.TREES + 1, 10):
            self.pulse()
            forest.set_params(n_estimators=count).fit(*_one_topic_each(vectors, members))
        trees = [estimator.tree_ for estimator in forest.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        children = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
        return {
            "roots": roots,
            # All the trees' nodes in one list. A leaf's feature is negative.
            "children": np.vstack([own + root for own, root in zip(children, roots, strict=True)], dtype=np.int32),
            "features": np.concatenate([tree.feature for tree in trees]).astype(np.int8),
            "thresholds": np.concatenate([tree.threshold for tree in trees]),
            "votes": np.concatenate([tree.value[:, 0].argmax(axis=1) for tree in trees]).astype(np.int32),
        }

    def _predict(self, arrays: Arrays, vectors: Vectors) -> NDArray[np.floating]:
        trees = len(arrays["roots"])
        nodes, documents = np.tile(arrays["roots"], len(vectors)), np.arange(len(vectors)).repeat(trees)
        moving = np.arange(len(nodes))
        while len(moving := moving[arrays["features"][nodes[moving]] >= 0]):
            at = nodes[moving]
            right = vectors[documents[moving], arrays["features"][at]] > arrays["thresholds"][at]
            nodes[moving] = arrays["children"][at, right.astype(np.intp)]
        votes = np.zeros((len(vectors), arrays["known"].sum()))
        np.add.at(votes, (documents, arrays["votes"][nodes]), 1 / trees)
        return votes


class Doc2VecGNB(Doc2VecMethod):
    def _learn(self, vectors: Vectors, members: NDArray[np.bool_]) -> Arrays:
        from sklearn.naive_bayes import GaussianNB

        # The smoothing keeps a topic of one or two documents from having no variance at all.
        bayes = GaussianNB(var_smoothing=0.01).fit(*_one_topic_each(vectors.astype(float), members))
        return {"means": bayes.theta_, "variances": bayes.var_.clip(1e-9), "priors": bayes.class_prior_}

    def _predict(self, arrays: Arrays, vectors: Vectors) -> NDArray[np.floating]:
        means, variances, values = arrays["means"], arrays["variances"], vectors.astype(float)
        fixed = np.log(arrays["priors"]) - (np.log(variances) + means**2 / variances).sum(axis=1) / 2
        joint = fixed + values @ (means / variances).T - values**2 @ (1 / variances).T / 2
        return log_softmax(joint, axis=1).clip(_LEAST_LOG_CHANCE)


class Doc2VecNB(Doc2VecMethod):
    """Multinomial naive Bayes, which wants counts: each dimension's positive and negative parts, scaled."""

    # Makes a document weigh about as much as 80 words, so that the topics' sizes do not decide alone.
    SCALE = 10

    def _learn(self, vectors: Vectors, members: NDArray[np.bool_]) -> Arrays:
        from sklearn.naive_bayes import MultinomialNB

        bayes = MultinomialNB().fit(*_one_topic_each(self._counts(vectors), members))
        return {"log_chances": bayes.feature_log_prob_, "log_priors": bayes.class_log_prior_}

    def _predict(self, arrays: Arrays, vectors: Vectors) -> NDArray[np.floating]:
        joint = self._counts(vectors) @ arrays["log_chances"].T + arrays["log_priors"]
        return log_softmax(joint, axis=1).clip(_LEAST_LOG_CHANCE)

    def _counts(self, vectors: Vectors) -> NDArray[np.floating]:
        return self.SCALE * np.hstack([vectors, -vectors]).clip(0).astype(float)


def _one_topic_each(features: NDArray[Any], members: NDArray[np.bool_]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """A document with several topics is an example of each."""
    rows, topics = members.nonzero()
    return features[rows], topics
