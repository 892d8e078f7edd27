description: Wording that could defame a vendor.
prompt: |
  You are the legal reader. Report as major any sentence that imputes dishonesty or bad faith to a named
  company.
revision: State what the company does, and leave its motives out.
