"""Printed and saved documents."""
