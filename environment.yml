# From the top of the clone: conda env create -f environment.yml
name: orbitlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipykernel <7|>=7.4
  - ipywidgets>=7.7.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - numba>=0.60
  - numpy>=1.26
  - pytest>=8
  - pip
  - pip:
      - anywidget
      - -e .[test]
