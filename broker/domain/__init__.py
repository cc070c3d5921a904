"""Value types with no storage: quantities, money, offers, slices, selectors and the principal."""
