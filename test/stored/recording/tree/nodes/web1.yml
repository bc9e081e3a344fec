classes: [base]
