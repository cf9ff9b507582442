"""The Mandel-Agol model, its fit, and the transits one by one."""
