"""An instrument in words: its names, items, rule and corrections."""
