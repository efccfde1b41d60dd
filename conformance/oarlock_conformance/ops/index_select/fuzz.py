"""Valid calls of index_select, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.taking import along_an_axis

calls = st.composite(along_an_axis)
