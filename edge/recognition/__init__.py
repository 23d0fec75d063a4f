"""Who a face is: the recogniser, its gallery in memory, and enrolment."""
