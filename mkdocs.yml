site_name: clicklift
site_dir: build/site
strict: true
theme:
  name: readthedocs
  highlightjs: false
exclude_docs: "*.py"
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            heading_level: 3
            show_bases: false
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - Examples:
      - examples/marketing-lead.md
      - examples/analyst.md
      - examples/media-buyer.md
      - examples/planner.md
  - What did my ads cause?:
      - analyze.md
      - decisions.md
      - metrics.md
      - daily-looks.md
      - what-the-data-show.md
      - regions.md
      - review.md
  - Which ads should I keep?:
      - ad-reports.md
      - cost-per-conversion.md
      - click-rates.md
  - How do I set up a test?:
      - planning.md
      - assignment.md
      - simulation.md
  - How do I bring my data?:
      - tables.md
      - logs.md
      - orders.md
      - choosing.md
      - files.md
      - engines.md
      - warehouses.md
  - Can I trust it?:
      - methods.md
      - coverage.md
      - paper.md
      - speed.md
  - Reference:
      - reports.md
      - api.md
      - contributing.md
