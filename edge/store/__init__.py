"""What the door keeps: people, their enrolment faces and their templates."""
