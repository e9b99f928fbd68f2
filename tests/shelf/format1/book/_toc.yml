format: jb-book
root: index
chapters:
- glob: page*
