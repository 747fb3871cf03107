"""For `jupyter nbconvert --to slides --config docs/slide_settings.py NOTEBOOK`."""

c = get_config()  # noqa: F821

# Wide enough for the longest lines of code.
c.SlidesExporter.reveal_width = "1440"
c.SlidesExporter.reveal_height = "810"

# Without these, nbconvert loses the diagrams, and takes "files/" off the address of every other picture.
c.ExtractAttachmentsPreprocessor.enabled = True
c.SlidesExporter.filters = {"strip_files_prefix": lambda html: html}


def let_tall_slides_scroll(notebook, resources):
    style = ".reveal section section { max-height: 810px; overflow: hidden auto; }"
    notebook.cells[0].source += f"\n\n<style>{style}</style>"
    return notebook, resources


c.SlidesExporter.preprocessors = [let_tall_slides_scroll]
