site_name: clicklift
site_dir: build/site
strict: true
theme:
  name: readthedocs
  highlightjs: false
exclude_docs: |
  *.py
  __pycache__/
validation:
  omitted_files: warn
  anchors: warn
extra_css: [site.css]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            extensions: [docs/keywords.py]
            heading_level: 3
            filters: ["!^_", "!^(document|from_dict|some_names)$"]
            show_bases: false
            show_overloads: false
            show_root_heading: true
            show_signature: false
            show_source: false
nav:
  - Start here: index.md
  - What did my ads cause?:
      - examples/marketing-lead.md
      - analyze.md
      - decisions.md
      - segments.md
      - what-the-data-show.md
      - metrics.md
      - daily-looks.md
      - orders.md
      - regions.md
      - review.md
  - Which ads should I keep?:
      - cost-per-conversion.md
      - click-rates.md
  - How do I set up a test?:
      - planning.md
      - assignment.md
      - simulation.md
  - How do I bring my data?:
      - tables.md
      - logs.md
      - choosing.md
      - ad-reports.md
      - files.md
      - warehouses.md
      - engines.md
  - Can I trust it?:
      - coverage.md
      - methods.md
      - paper.md
      - speed.md
  - Reference:
      - checks.md
      - reports.md
      - json.md
      - api.md
      - contributing.md
