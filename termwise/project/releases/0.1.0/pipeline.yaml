# docs/design.md explains the stages. A test holds each list of code to what the stage imports.
stages:
  check:
    desc: Check the paths in the parameters before DVC looks for them, and note which library is used.
    cmd: python -m stages.check
    always_changed: true
    deps:
      - stages/check.py
    params: [data.source, data.test_source, vectorize.vocabulary]
    outs:
      - data/fingerprint: {cache: false}

  download:
    desc: Read the source, audit it, and set the test rows aside.
    cmd: python -m stages.download
    deps:
      - ${data.source}
      - data/linked/data.test_source
      - data/fingerprint
      - stages/download.py
    params: [data, seed]
    outs:
      - data/corpus/train.parquet
      - data/corpus/test.parquet
      - metrics/audit.json: {cache: false}

  choose:
    desc: Choose the tokens, n-grams, min_df and weighting that are left to auto.
    cmd: python -m stages.choose
    deps:
      - data/corpus/train.parquet
      - data/linked/vectorize.vocabulary
      - stages/choose.py
      - data/fingerprint
    params: [vectorize, model.loss, model.class_weight, cv.folds, cv.order, cv.metric, seed]
    outs:
      - data/choice
    plots:
      - plots/recipes.csv: {cache: false, template: bar_horizontal, x: score, y: recipe, title: Recipes compared}

  vectorize:
    desc: Count the terms of the training texts.
    cmd: python -m stages.vectorize
    deps:
      - data/corpus/train.parquet
      - data/choice
      - stages/vectorize.py
      - data/fingerprint
    params: [word2vec, seed]
    outs:
      - data/counts
      - data/word_vectors

  select:
    desc: Rank the terms, once a fold and once on all training rows.
    cmd: python -m stages.select
    deps:
      - data/corpus/train.parquet
      - data/choice
      - data/counts
      - stages/select.py
      - data/fingerprint
    params: [select, model.loss, model.penalty, cv.folds, cv.order, seed]
    outs:
      - data/rankings

  cross_validate:
    desc: Score the grid of C and the sweep of sizes on the folds.
    cmd: python -m stages.cross_validate
    deps:
      - data/corpus/train.parquet
      - data/choice
      - data/counts
      - data/rankings
      - stages/cross_validate.py
      - data/fingerprint
    params: [c_grid, top_n_sweep, model.loss, model.penalty, cv, seed]
    outs:
      - data/validation
    plots:
      - plots/c_grid.csv:
          cache: false
          template: plots/templates/log_x_with_errors.json
          x: c
          y: cv_accuracy
          title: Held-out accuracy against C
      - plots/top_n.csv:
          cache: false
          template: plots/templates/log_x_with_errors.json
          x: n
          y: cv_accuracy
          title: Held-out accuracy against the number of terms

  train:
    desc: Fit the chosen model, and score the test rows once.
    cmd: python -m stages.train
    deps:
      - data/corpus/train.parquet
      - data/choice
      - data/counts
      - data/rankings
      - data/validation
      - data/corpus/test.parquet
      - metrics/audit.json
      - stages/train.py
      - data/fingerprint
    params: [c, top_n, c_grid, cv.sweep_c, model.loss, model.penalty, cv.folds, cv.order, seed]
    outs:
      - data/model
      - data/predictions
      - data/findings
    metrics:
      - metrics/scores.json: {cache: false}

  plot:
    desc: Draw the figures and the report, and sum the study up.
    cmd: python -m stages.plot
    deps:
      - data/findings
      - metrics/audit.json
      - stages/plot.py
      - data/fingerprint
    params:
      - params.yaml: null
    outs:
      - plots/report.html
    plots:
      - plots/classes.csv: {cache: false, template: bar_horizontal, x: f1, y: class, title: F1 by class}
      - plots/terms.csv: {cache: false, template: scatter, x: chi2, y: weight, title: The strongest terms}
      - plots/confusion.csv:
          cache: false
          template: plots/templates/confusion_counts.json
          x: predicted
          y: actual
          title: Confusion matrix
      - plots/c_accuracy.png: {cache: false}
      - plots/c_weights.png: {cache: false}
      - plots/top_n.png: {cache: false}
      - plots/top_terms.png: {cache: false}
      - plots/chi2.png: {cache: false}
      - plots/chi2_weight.png: {cache: false}
      - plots/confusion.png: {cache: false}
