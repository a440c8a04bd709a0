"""Which of the five ACDC groups a study's measurements resemble."""
