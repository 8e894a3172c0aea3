site_name: metaal
site_description: Learned active learning, with a policy trained by reinforcement learning

theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

nav:
  - Overview: index.md
  - Labeling:
      - A labeling project: labeling.md
      - The page: page.md
      - Several people: people.md
      - Measuring quality: audit.md
      - Files in and out: exchange.md
      - Saved models: saved-model.md
      - The Python API: api.md
      - Integrations: integrations.md
  - Jobs:
      - Checking suggestions: suggestions.md
      - Tags: tags.md
      - Entities: entities.md
      - Finding rows: finding.md
  - Data and models:
      - Data files: data.md
      - Encoding: encoding.md
      - Learners: learners.md
  - Strategies:
      - Query strategies: strategies.md
      - Comparing: comparing.md
      - Training a policy: training.md
      - The environment: environment.md
      - Features: features.md
      - Cost: cost.md
      - Shipped policies: policies/README.md
  - Reference:
      - API reference: reference.md
      - The project file: project-file.md
      - Results: results.md
      - Speed: speed.md
      - Architecture: architecture.md
      - Changelog: CHANGELOG.md

not_in_nav: /policies/
exclude_docs: /hooks.py
hooks: [docs/hooks.py]

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: false
            show_root_heading: true
            show_source: false
            docstring_options:
              warn_unknown_params: false
