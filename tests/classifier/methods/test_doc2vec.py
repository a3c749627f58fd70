import multiprocessing
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.svm import SVC

from classifier.examples import ClassifierError, Example, Text
from classifier.methods.doc2vec import Doc2VecCNN, Doc2VecGNB, Doc2VecNB, Doc2VecRF, Doc2VecSVM, cnn
from classifier.methods.doc2vec.preprocessing import preprocess
from classifier.training.trainer import train

CLASSES = np.arange(150) % 3
LABELS = csr_array(np.eye(3)[CLASSES])
_points = np.random.default_rng(0).normal(size=(180, 100)) + 2 * np.eye(100)[np.arange(180) % 3]
VECTORS, NEW = np.split((_points / 10).astype(np.float32), [150])

needs_tensorflow = pytest.mark.skipif(not cnn.find_spec("tensorflow"), reason="the cnn extra is not installed")


@pytest.mark.parametrize(
    ("language", "text", "preprocessing", "words"),
    [
        ("tr", "Kitapları ve 3 IŞIĞI", "original", "Kitapları|ve|3|IŞIĞI"),
        ("tr", "Kitapları ve 3 IŞIĞI", "clean", "kitapları|ışığı"),
        ("tr", "Kitapları ve 3 IŞIĞI", "lemma", "kitap|ve|3|ışık"),
        ("tr", "Kitapları ve 3 IŞIĞI", "clean-lemma", "kitap|ışık"),
        ("vi", "Học sinh và giáo viên.", "clean", "học|sinh|giáo|viên"),
        ("vi", "Học sinh và giáo viên.", "clean-lemma", "học sinh|giáo viên"),
        ("en", "The rates rose.", "clean-lemma", "rate|rose"),
    ],
)
def test_preprocessing(language, text, preprocessing, words):
    assert preprocess(Text("", text), language, preprocessing) == words.split("|")


def scores_of(method_class):
    method = method_class("en")
    method.fit_vectors(VECTORS, LABELS)
    return method.score_vectors(NEW)


def test_the_svm_scores_as_scikit_learn_does():
    machines = OneVsRestClassifier(SVC(C=3, gamma=1 / float(VECTORS.var(axis=0).sum()))).fit(VECTORS, CLASSES)
    np.testing.assert_allclose(scores_of(Doc2VecSVM), machines.decision_function(NEW), atol=5e-3)


def test_the_svm_keeps_a_bounded_number_of_a_large_librarys_documents(monkeypatch):
    for name, value in (("MOST_ON_A_SIDE", 30), ("MOST_IN_ALL", 45), ("FEWEST_A_TOPIC", 5)):
        monkeypatch.setattr(Doc2VecSVM, name, value)
    method = Doc2VecSVM("en")
    method.fit_vectors(VECTORS, csr_array(np.eye(4)[[*CLASSES[:-4], 3, 3, 3, 3]]))
    assert (method._arrays["weights"] > 0).sum(axis=0).tolist() == [14, 14, 14, 4]


def test_the_forest_scores_as_scikit_learn_does():
    forest = RandomForestClassifier(Doc2VecRF.TREES, random_state=0).fit(VECTORS, CLASSES)
    np.testing.assert_allclose(scores_of(Doc2VecRF), forest.predict_proba(NEW), atol=1e-6)


def test_gaussian_naive_bayes_scores_as_scikit_learn_does():
    bayes = GaussianNB(var_smoothing=0.01).fit(VECTORS, CLASSES)
    np.testing.assert_allclose(scores_of(Doc2VecGNB), bayes.predict_log_proba(NEW), atol=1e-3)


def test_multinomial_naive_bayes_scores_as_scikit_learn_does():
    counts, new = (10 * np.hstack([vectors, -vectors]).clip(0) for vectors in (VECTORS, NEW))
    np.testing.assert_allclose(
        scores_of(Doc2VecNB), MultinomialNB().fit(counts, CLASSES).predict_log_proba(new), atol=1e-3
    )


def test_too_little_text_is_refused_with_a_remedy():
    with pytest.raises(ClassifierError, match=r"at least 5 times.*method linear"):
        Doc2VecSVM("en").fit([Text("", "stars"), Text("", "wheat")], csr_array(np.eye(2)))


def test_without_tensorflow_asking_for_the_cnn_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    with pytest.raises(ClassifierError, match=r"pip install .*\[cnn\]"):
        train([Example(1, Text("", "stars"), (1,)), Example(2, Text("", "wheat"), (2,))], "en", "doc2vec-cnn")


def train_cnn(answers):
    method = Doc2VecCNN("en", cnn_epochs=2)
    method.fit_vectors(VECTORS, LABELS)
    answers.put((method.details()["curves"], method.score_vectors(NEW).shape, "tensorflow" in sys.modules))


@needs_tensorflow
@pytest.mark.slow
def test_a_daemonic_forked_worker_trains_the_cnn_without_importing_tensorflow():
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    context.Process(target=train_cnn, args=[answers], daemon=True).start()
    curves, shape, imported = answers.get(timeout=600)
    assert {name: len(curve) for name, curve in curves.items()} == dict.fromkeys(cnn.CURVES, 2)
    assert (shape, imported) == ((30, 3), False)


def trainers(parent):
    processes = psutil.process_iter(["ppid", "cmdline"], ad_value=[])  # a child that has ended has no command line
    return [p for p in processes if p.info["ppid"] == parent.pid and str(cnn.PROGRAM) in (p.info["cmdline"] or [])]


@needs_tensorflow
def test_cancelling_ends_the_training_process():
    method, started = Doc2VecCNN("en", cnn_epochs=1000), []

    def cancel():
        started.extend(trainers(psutil.Process()))
        raise InterruptedError

    method.pulse = cancel
    with pytest.raises(InterruptedError):
        method.fit_vectors(VECTORS, LABELS)
    assert [child.is_running() for child in started] == [False]


@needs_tensorflow
def test_a_training_process_that_is_killed_is_reported():
    method = Doc2VecCNN("en", cnn_epochs=1000)
    method.pulse = lambda: [child.kill() for child in trainers(psutil.Process())]
    with pytest.raises(ClassifierError, match="killed"):
        method.fit_vectors(VECTORS, LABELS)


@needs_tensorflow
@pytest.mark.slow
def test_the_training_process_dies_with_its_parent(request):
    program = (
        "from tests.classifier.methods.test_doc2vec import *; method = Doc2VecCNN('en', cnn_epochs=1000);"
        "method.pulse = lambda: print(flush=True); method.fit_vectors(VECTORS[:90], LABELS[:90])"
    )
    with psutil.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, cwd=request.config.rootpath) as worker:
        worker.stdout.readline()
        (trainer,) = trainers(worker)
        worker.kill()

    def has_ended():
        try:
            return trainer.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert any(has_ended() or time.sleep(0.1) for _ in range(300))
