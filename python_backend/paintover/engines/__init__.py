"""The engine plugins: installing them, and driving a Unity build through ML-Agents."""
