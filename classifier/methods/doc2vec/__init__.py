"""Doc2Vec vectors under five classifiers (Doğru et al., 2021)."""

from classifier.methods.doc2vec.classical import Doc2VecGNB, Doc2VecNB, Doc2VecRF, Doc2VecSVM
from classifier.methods.doc2vec.cnn import Doc2VecCNN

__all__ = ["Doc2VecCNN", "Doc2VecGNB", "Doc2VecNB", "Doc2VecRF", "Doc2VecSVM"]
