"""Doc2Vec vectors under five classifiers (Doğru et al., 2021).

The defaults are those of "Comparative Analysis of Deep Learning and Traditional Machine Learning Models for Turkish
Text Classification": PV-DM, 100 dimensions, window 3, minimum count 5 and 50 epochs.

Where this departs from the paper, or the paper is silent:
- Roots come from zeyrek, a port of its Zemberek. For Vietnamese, `lemma` joins syllables into words; elsewhere it
  stems.
- The paper makes vectors before it splits the documents. Here Doc2Vec sees only training documents, whose vectors are
  then inferred like those of new ones. Duplicates stay on one side of a split.
- It gives the CNN's input no shape. Ours is a 10 by 10 image of the vector's principal components.
- The CNN has an output for each topic, in place of four.
- It gives no settings for training the CNN. Ours are Adam with cosine decay, input noise, dropout and label smoothing,
  chosen on validation documents. A tenth of the training documents chooses the epoch.
- It names no kernel. Each topic has an SVM with a Gaussian one.
- It runs naive Bayes on real numbers. Ours is multinomial, on each dimension's positive and negative parts.
"""

from classifier.methods.doc2vec.classical import Doc2VecGNB, Doc2VecNB, Doc2VecRF, Doc2VecSVM
from classifier.methods.doc2vec.cnn import Doc2VecCNN

__all__ = ["Doc2VecCNN", "Doc2VecGNB", "Doc2VecNB", "Doc2VecRF", "Doc2VecSVM"]
