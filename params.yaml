# `auto` means chosen from the training rows. docs/parameters.md explains each key.

# How closely to fit the training rows: auto (the best of c_grid), or a number
c: auto
# The values of C to cross-validate
c_grid: [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]
# How many terms the model uses: all, auto (the fewest that do about as well), or a number
top_n: all
# The numbers of terms to cross-validate
top_n_sweep: [20, 100, 400, 1000, 3000, 13000, 50000]
# For the test split, the folds and the solvers
seed: 0

data:
  # A file, folder or archive of labelled texts, or a descriptor in data/sources
  source: data/sources/imdb.yaml
  # null, or a separate file, folder or archive of test rows
  test_source: null
  # auto, a column, or a list of columns to join
  text: auto
  # auto, a column, or a list of 0/1 columns, one for each label
  label: auto
  # Whether a text may have several labels or none: auto, true or false
  multi_label: auto
  # auto (a split column, or train and test folders), a column, or null to make our own split
  split: auto
  # The share of rows set aside when the source has no split; 0 for none
  test_size: 0.2
  # null, or a column whose rows must stay together, such as the author
  group: null
  # Columns to use beside the text, such as a country: each value becomes a term
  categorical: []
  # Keep only the rows that have these values, as in {language: en, stars: [1, 5]}
  where: {}
  # New names for labels, or null to drop their rows, as in {1: bad, 2: bad, 3: null}
  classes: {}
  # null, or a column of dates: the latest rows are the test, and folds learn from earlier ones
  time: null
  # auto, or the text encoding, such as utf-8 or gbk
  encoding: auto
  # auto, or the character between cells
  delimiter: auto
  # auto, true or false, or the number of the row that names the columns
  header: auto
  # auto, or the name of a workbook's sheet
  sheet: auto

clean:
  # What to take out of the texts: any of html, urls, emails, handles, numbers, headers and quotes
  remove: []
  # Regular expressions to take out, in single quotes, as in ['Ticket #\d+']
  patterns: []
  # Words, phrases and stems that the model must not see, as in [acme, sent from my, refund*]
  ignore: []

vectorize:
  # auto, words, or symbols (words, punctuation and emoji)
  tokens: auto
  # auto, or the most words in a row to count as one term; 0 for none
  word_ngrams: auto
  # auto, or the longest run of characters to count within words; 0 for none
  char_ngrams: auto
  # Whether to mark where a text starts and ends, and its capitals: auto, true or false
  marks: auto
  # auto, or the fewest texts that a term must be in: a count, or a share such as 0.01
  min_df: auto
  # The most texts that a term may be in: a count, or a share up to 1.0
  max_df: 1.0
  # auto, binary, count, log_count, tfidf, log_tfidf, nb, nb_idf, nb_tfidf or word2vec
  weighting: auto
  # null, or a file of words and phrases, one a line, to use and no others
  vocabulary: null

select:
  # How terms are ranked: auto, chi2, chi2_table, weight, l1 or rfe
  method: auto

model:
  # svm (squared hinge) or logistic
  loss: svm
  # l2 (keeps weights small) or l1 (sets most of them to 0)
  penalty: l2
  # auto (balanced if that rescues a small class), null or balanced
  class_weight: auto
  # null, or a pretrained encoder to use beside the terms: a name on the Hugging Face hub, or a folder
  encoder: null

cv:
  # Into how many parts cross-validation cuts the training rows
  folds: 5
  # stratified (shuffled) or as_given (consecutive blocks)
  order: stratified
  # The score that choices are made by: macro_f1, micro_f1 or accuracy
  metric: macro_f1
  # each (every size of top_n_sweep gets its own C) or shared (the best C for all terms)
  sweep_c: each

word2vec:
  # auto (only when the weighting is word2vec), or always, for `termwise similar`
  train: auto
  # cbow or skipgram
  architecture: cbow
  # The length of a word's vector
  dimensions: 100
  # How many words on each side count as context
  window: 5
  # Passes over the training texts
  epochs: 5
  # The fewest times that a word must occur to get a vector
  min_count: 2
