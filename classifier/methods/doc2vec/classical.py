"""SVM, random forest and the two naive Bayes. scikit-learn fits them; they score from its plain arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import lil_array
from scipy.special import log_softmax

from classifier.methods.doc2vec.base import Arrays, Doc2VecMethod
from classifier.methods.doc2vec.vectors import Vectors

# Naive Bayes is far too sure of itself; beyond this log-chance the differences mean nothing.
_LEAST_LOG_CHANCE = -30


class Doc2VecSVM(Doc2VecMethod):
    """One Gaussian-kernel SVM a topic."""

    # A kernel SVM's training grows with the square of its documents, so each topic's are bounded.
    MOST_ON_A_SIDE = 10_000
    # Scoring grows with the documents that any machine kept, so all the topics' own are bounded together too.
    MOST_IN_ALL, FEWEST_A_TOPIC = 50_000, 50

    def _learn(self, vectors: Vectors, members: NDArray[np.bool_]) -> Arrays:
        from sklearn.svm import SVC

        gamma = 1 / (vectors.var(axis=0).sum() or 1)
        order = np.random.default_rng(self.options["seed"]).permutation(len(vectors))
        allowed = (members.sum(axis=0) * self.MOST_IN_ALL // len(vectors)).clip(
            self.FEWEST_A_TOPIC, self.MOST_ON_A_SIDE
        )
        weights, biases = lil_array(members.shape[::-1], dtype=np.float32), np.ones(members.shape[1])
        for topic in np.flatnonzero(~members.all(axis=0)):
            self.pulse()
            own = members[order, topic]
            rows = np.concatenate([order[own][: allowed[topic]], order[~own][: self.MOST_ON_A_SIDE]])
            machine = SVC(C=3, gamma=float(gamma)).fit(vectors[rows], members[rows, topic])
            weights[topic, rows[machine.support_]] = machine.dual_coef_[0]
            biases[topic] = machine.intercept_[0]
        used = np.unique(weights.nonzero()[1])
        return {
            "support": vectors[used],
            "weights": weights.T.tocsr()[used].toarray(),
            "biases": biases,
            "gamma": np.array([gamma], np.float32),
        }

    def _predict(self, arrays: Arrays, vectors: Vectors) -> NDArray[np.floating]:
        support = arrays["support"]
        distances = (vectors**2).sum(axis=1)[:, None] + (support**2).sum(axis=1) - 2 * vectors @ support.T
        return np.exp(-arrays["gamma"] * distances) @ arrays["weights"] + arrays["biases"]


class Doc2VecRF(Doc2VecMethod):
    TREES = 300
    MOST_IN_A_TREE = 20_000

    def _learn(self, vectors: Vectors, members: NDArray[np.bool_]) -> Arrays:
        from sklearn.ensemble import RandomForestClassifier

        sample = self.MOST_IN_A_TREE if len(vectors) > self.MOST_IN_A_TREE else None
        forest = RandomForestClassifier(warm_start=True, max_samples=sample, random_state=self.options["seed"])
        examples, roots = _one_topic_each(vectors, members), [0]
        trees: list[Arrays] = []
        for count in range(5, self.TREES + 1, 5):
            self.pulse()
            for estimator in forest.set_params(n_estimators=count).fit(*examples).estimators_[len(trees) :]:
                trees.append(_nodes(estimator.tree_, roots[-1]))
                roots.append(roots[-1] + estimator.tree_.node_count)
                del estimator.tree_  # it holds a number for every topic in every node: gigabytes in a forest
        nodes = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
        return nodes | {"roots": np.array(roots[:-1])}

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

        bayes, (examples, topics) = MultinomialNB(), _one_topic_each(vectors, members)
        for rows in self._batches(len(topics), 4096):  # it makes its own table of documents by topics
            bayes.partial_fit(self._counts(examples[rows]), topics[rows], range(members.shape[1]))
        return {"log_chances": bayes.feature_log_prob_, "log_priors": bayes.class_log_prior_}

    def _predict(self, arrays: Arrays, vectors: Vectors) -> NDArray[np.floating]:
        joint = self._counts(vectors) @ arrays["log_chances"].T + arrays["log_priors"]
        return log_softmax(joint, axis=1).clip(_LEAST_LOG_CHANCE)

    def _counts(self, vectors: Vectors) -> NDArray[np.floating]:
        return self.SCALE * np.hstack([vectors, -vectors]).clip(0).astype(float)


def _nodes(tree: Any, root: int) -> Arrays:
    """A tree's part of the forest's one list of nodes, which starts at `root`. A leaf's feature is negative."""
    return {
        "children": (np.column_stack([tree.children_left, tree.children_right]) + root).astype(np.int32),
        "features": tree.feature.astype(np.int8),
        "thresholds": tree.threshold.copy(),
        "votes": tree.value[:, 0].argmax(axis=1).astype(np.int32),
    }


def _one_topic_each(features: NDArray[Any], members: NDArray[np.bool_]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """A document with several topics is an example of each."""
    rows, topics = members.nonzero()
    return features[rows], topics
