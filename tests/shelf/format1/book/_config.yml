title: Sample
execute: {execute_notebooks: auto}
sphinx:
  extra_extensions: [shelf, sphinx_exercise]
