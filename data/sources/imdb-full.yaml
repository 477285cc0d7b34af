# 50,000 labelled film reviews in the official split. An 84 MB download, kept in the user's cache.
credit: Large Movie Review Dataset, Maas et al. 2011
url: https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz
sha256: c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe
