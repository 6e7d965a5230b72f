"""A sample game that draws one simulation twice: as a blockout and finished."""
