"""The commands. Their modules import only click at the top, so that --help is instant."""
