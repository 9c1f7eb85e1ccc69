title
 3 1 1 1
rsa 3 3 5 0
#N/A|5%
