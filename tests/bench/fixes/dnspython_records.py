"""Gathers many addresses for one name."""

import sys

import dns.rrset

addresses = [f"10.0.{host // 250}.{host % 250}" for host in range(int(sys.argv[1]))]
print(len(dns.rrset.from_text_list("pool.example.", 60, "IN", "A", addresses)))
