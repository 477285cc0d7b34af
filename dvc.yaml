# Files marked `cache: false` go into git, so they must hold no word of the texts. The rest are DVC's.
# `termwise upgrade` reads and raises termwise_template.
vars:
  - termwise_template: 3

stages:
  check:
    desc: Check the parameters and the inputs, and fingerprint what DVC cannot watch.
    cmd: python -m stages.check
    always_changed: true
    outs:
      - data/fingerprints/read: {cache: false, persist: true}
      - data/fingerprints/fit: {cache: false, persist: true}
      - data/fingerprints/plot: {cache: false, persist: true}

  download:
    desc: Read the source, audit it, and set the test rows aside.
    cmd: python -m stages.download
    deps: [stages/download.py, data/fingerprints/read, "${data.source}"]
    params: [data, clean.remove, seed]
    outs:
      - data/corpus/train.parquet
      - data/corpus/test.parquet
      - metrics/audit.json: {cache: false}

  vectorize:
    desc: Choose the recipe's keys that are left to auto, and count the terms of the training texts.
    cmd: python -m stages.vectorize
    deps: [stages/vectorize.py, data/fingerprints/fit, data/corpus/train.parquet]
    params: [clean, vectorize, word2vec, model.loss, model.class_weight, cv.folds, cv.order, cv.metric, seed]
    outs: [data/choice, data/counts, data/phrases, data/word_vectors]
    plots:
      - plots/recipes.csv: {cache: false, template: bar_horizontal, x: score, y: recipe, title: Recipes compared}

  encode:
    desc: Encode the texts, if model.encoder names an encoder.
    cmd: python -m stages.encode
    deps: [stages/encode.py, data/fingerprints/fit, data/corpus/train.parquet, data/phrases,
           data/corpus/test.parquet]
    params: [model.encoder, clean]
    outs: [data/encodings]

  select:
    desc: Rank the terms, once a fold and once on all training rows.
    cmd: python -m stages.select
    deps: [stages/select.py, data/fingerprints/fit, data/corpus/train.parquet, data/choice, data/counts]
    params: [select, model.loss, model.penalty, cv.folds, cv.order, seed]
    outs: [data/rankings]

  cross_validate:
    desc: Score the grid of C and the sweep of sizes on the folds.
    cmd: python -m stages.cross_validate
    deps: [stages/cross_validate.py, data/fingerprints/fit, data/corpus/train.parquet, data/choice,
           data/counts, data/encodings, data/rankings]
    params: [c_grid, top_n_sweep, model.loss, model.penalty, model.encoder, cv, seed]
    outs: [data/validation, data/learning]
    plots:
      - plots/c_grid.csv: {cache: false, template: plots/templates/log_x_with_errors.json,
                           x: c, y: cv_accuracy, title: Held-out accuracy against C}
      - plots/top_n.csv: {cache: false, template: plots/templates/log_x_with_errors.json,
                          x: "n", y: cv_accuracy, title: Held-out accuracy against the number of terms}
      - plots/learning.csv: {cache: false, template: plots/templates/log_x_with_errors.json,
                             x: n_rows, y: cv_accuracy, title: Held-out accuracy against the number of rows}

  train:
    desc: Fit the chosen model, and score the test rows once.
    cmd: python -m stages.train
    deps: [stages/train.py, data/fingerprints/fit, data/corpus/train.parquet, data/choice,
           data/counts, data/phrases, data/rankings, data/validation, data/learning,
           data/encodings, data/corpus/test.parquet, metrics/audit.json]
    params: [c, top_n, c_grid, cv.sweep_c, model.loss, model.penalty, model.encoder, cv.folds,
             cv.order, seed]
    outs: [data/model, data/predictions, data/predictions.csv, data/findings]
    metrics:
      - metrics/scores.json: {cache: false}
    plots:
      - plots/thresholds.csv: {cache: false, template: simple, x: coverage, y: precision,
                               title: Precision against the share of answers accepted}

  plot:
    desc: Draw the figures and the report, and sum the study up.
    cmd: python -m stages.plot
    deps: [stages/plot.py, data/fingerprints/plot, data/findings, metrics/audit.json]
    params: [data.source]
    # These name terms. As `plots`, they would fail `dvc plots diff` wherever they are not pulled.
    outs: [plots/report.html, plots/terms.csv, plots/top_terms.png, plots/chi2_weight.png]
    plots:
      - plots/classes.csv: {cache: false, template: bar_horizontal, x: f1, y: class, title: F1 by class}
      - plots/confusion.csv: {cache: false, template: plots/templates/confusion_counts.json,
                              x: predicted, y: actual, title: Confusion matrix}
      - plots/c_accuracy.png: {cache: false}
      - plots/c_weights.png: {cache: false}
      - plots/top_n.png: {cache: false}
      - plots/chi2.png: {cache: false}
      - plots/confusion.png: {cache: false}
